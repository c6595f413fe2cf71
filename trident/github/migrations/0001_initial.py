import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Connection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("app", "GitHub App"), ("token", "Personal token")], max_length=5)),
                ("key", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("web_url", models.CharField(max_length=300)),
                ("api_url", models.CharField(max_length=300)),
                ("login", models.CharField(max_length=120)),
                ("app_id", models.BigIntegerField(null=True)),
                ("app_url", models.CharField(blank=True, max_length=500)),
                ("sealed_credential", models.TextField()),
                ("sealed_webhook_secret", models.TextField()),
                ("last_delivery", models.DateTimeField(null=True)),
                ("trouble", models.TextField(blank=True)),
                ("trouble_since", models.DateTimeField(null=True)),
                ("quiet_until", models.DateTimeField(null=True)),
                ("created", models.DateTimeField(auto_now_add=True)),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("github_id", models.BigIntegerField()),
                ("full_name", models.CharField(max_length=200)),
                ("author_ids", models.JSONField(default=list)),
                ("installation_id", models.BigIntegerField(null=True)),
                ("sealed_token", models.TextField(blank=True)),
                ("token_expires", models.DateTimeField(null=True)),
                ("lacking", models.JSONField(default=list)),
                ("seen_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("seen", models.JSONField(default=dict)),
                ("polled", models.DateTimeField(null=True)),
                (
                    "connection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="repositories", to="github.connection"
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="github", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("url", models.TextField()),
                ("etag", models.TextField()),
                ("body", models.TextField()),
                ("stored", models.DateTimeField(auto_now=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="replies", to="github.repository"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reread",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("repository", "Repository"),
                            ("access", "Access"),
                            ("issue", "Issue"),
                            ("pull", "Pull"),
                            ("commit", "Commit"),
                            ("branch", "Branch"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.TextField(blank=True)),
                ("due", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("serial", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("problem", models.TextField(blank=True)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rereads", to="github.repository"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="repository",
            constraint=models.UniqueConstraint(fields=("connection", "github_id"), name="one_project_per_repository"),
        ),
        migrations.AddConstraint(
            model_name="reply",
            constraint=models.UniqueConstraint(fields=("repository", "url"), name="one_reply_per_url"),
        ),
        migrations.AddConstraint(
            model_name="reread",
            constraint=models.UniqueConstraint(fields=("repository", "kind", "key"), name="one_reread_per_item"),
        ),
    ]
