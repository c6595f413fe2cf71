from django.urls import path

from briefs.debts import views as debts
from briefs.library.views import brief, deferred, imports, listing, templates

urlpatterns = [
    path("briefs", listing.briefs, name="briefs"),
    path("briefs/export", listing.export, name="briefs_export"),
    path("briefs/<int:pk>/export", brief.export, name="brief_export"),
    path("briefs/<int:pk>/duplicate", brief.duplicate, name="brief_duplicate"),
    path("briefs/<int:pk>/archive", brief.archive, name="brief_archive"),
    path("briefs/<int:pk>/template", templates.from_brief, name="brief_template"),
    path("briefs/templates", templates.templates, name="brief_templates"),
    path("briefs/templates/new", templates.new, name="new_template"),
    path("briefs/templates/<int:pk>", templates.template, name="template"),
    path("briefs/templates/<int:pk>/delete", templates.delete, name="delete_template"),
    path("briefs/deferred", deferred.deferred, name="deferred"),
    path("briefs/deferred/new", deferred.brief_from, name="brief_from_deferral"),
    path("briefs/debt", debts.debt, name="debt"),
    path("briefs/debt/<str:name>", debts.act, name="debt_action"),
    path("briefs/import", imports.upload, name="brief_import"),
    path("briefs/imports/<int:pk>", imports.imported, name="brief_imported"),
]
