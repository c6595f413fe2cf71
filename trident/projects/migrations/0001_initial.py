import uuid

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.-]*\\Z",
                                "A name has only letters, digits, dots, hyphens and underscores, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                ("source", models.CharField(max_length=2000)),
                ("remote_kind", models.CharField(blank=True, max_length=20)),
                ("base", models.CharField(max_length=1000)),
                ("follows_default", models.BooleanField(default=False)),
                ("tip", models.CharField(blank=True, max_length=64)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("chosen", models.JSONField(blank=True, default=dict)),
                ("gates_opened_by", models.JSONField(blank=True, default=dict)),
                ("allowed_hosts", models.JSONField(blank=True, default=list)),
                ("seen_hosts", models.JSONField(blank=True, default=list)),
                ("has_supplies", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Agent",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A\\w[\\w.-]*\\Z",
                                "A name has only letters, digits, dots, hyphens and underscores, and starts with a letter or digit.",
                            )
                        ],
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("claude", "Claude Code"),
                            ("codex", "Codex"),
                            ("gemini", "Gemini CLI"),
                            ("opencode", "opencode"),
                            ("command", "Command"),
                        ],
                        max_length=20,
                    ),
                ),
                ("vendor", models.CharField(max_length=80)),
                ("command", models.JSONField(blank=True, default=list)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("base_url", models.CharField(blank=True, max_length=500)),
                ("effort", models.CharField(blank=True, max_length=20)),
                ("roles", models.JSONField(blank=True, default=dict)),
                ("skills", models.JSONField(blank=True, default=list)),
                ("mcp_servers", models.JSONField(blank=True, default=dict)),
                (
                    "access",
                    models.CharField(
                        choices=[("key", "An API key"), ("subscription", "A subscription")],
                        default="key",
                        max_length=20,
                    ),
                ),
                ("sealed_key", models.TextField(blank=True)),
                ("sign_in", models.CharField(blank=True, max_length=64)),
                ("account", models.CharField(blank=True, max_length=300)),
                ("changed", models.DateTimeField(blank=True, null=True)),
                ("limited_until", models.DateTimeField(blank=True, null=True)),
                ("scripted", models.BooleanField(default=False)),
                (
                    "fallback",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="projects.agent",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Member",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("role", models.PositiveSmallIntegerField(choices=[(1, "Viewer"), (2, "Author"), (3, "Maintainer")])),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="members", to="projects.project"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("project", "user"), name="one_role_per_project")],
            },
        ),
    ]
