from django.urls import path

from briefs.editor.views import images, page

urlpatterns = [
    path("briefs/new", page.new_brief, name="new_brief"),
    path("briefs/<int:pk>", page.brief, name="brief"),
    path("attachments/<int:pk>", images.attachment, name="attachment"),
]
