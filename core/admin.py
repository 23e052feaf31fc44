from typing import Any

from django.contrib import admin

from core.models import Grant, Job, Token

admin.site.site_header = admin.site.site_title = "OBUM administration"


@admin.register(Grant)
class GrantAdmin(admin.ModelAdmin[Grant]):
    list_display = ["user", "ontology", "role"]
    list_filter = ["role", "ontology"]
    search_fields = ["user__username"]


class ViewAndDeleteAdmin(admin.ModelAdmin[Any]):
    def has_add_permission(self, *args: Any) -> bool:
        return False

    def has_change_permission(self, *args: Any, **kwargs: Any) -> bool:
        return False


@admin.register(Token)
class TokenAdmin(ViewAndDeleteAdmin):
    list_display = ["name", "user", "scope", "created", "expires"]


@admin.register(Job)
class JobAdmin(ViewAndDeleteAdmin):
    list_display = ["title", "ontology", "user", "state", "created", "finished"]
    list_filter = ["state"]
