from django.urls import path
from django.views.generic import TemplateView

urlpatterns = [path("notices", TemplateView.as_view(template_name="notices/page.html"), name="notices")]
