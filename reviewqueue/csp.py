"""The content security policy: a page runs and loads only Trident's own files."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


class ContentSecurityPolicy(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """A response's `form_target` is one more origin to which its forms may post."""
        target = getattr(response, "form_target", "")
        policy = POLICY.replace("form-action 'self'", f"form-action 'self' {target}".strip())
        response.headers.setdefault("Content-Security-Policy", policy)
        return response
