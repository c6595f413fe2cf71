import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("pipeline", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Onboarding",
            fields=[
                (
                    "job_ptr",
                    models.OneToOneField(
                        auto_created=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        parent_link=True,
                        primary_key=True,
                        serialize=False,
                        to="jobs.job",
                    ),
                ),
                ("given", models.JSONField(null=True)),
                ("afresh", models.BooleanField(default=False)),
                ("reasons", models.JSONField(default=dict)),
                ("basis", models.CharField(max_length=64)),
                ("ending", models.TextField(blank=True)),
                ("confirmed_by", models.CharField(blank=True, max_length=150)),
                (
                    "handover",
                    models.CharField(
                        blank=True,
                        choices=[("waiting", "Waiting"), ("done", "Done"), ("differs", "Differs")],
                        db_index=True,
                        max_length=20,
                    ),
                ),
                (
                    "file_run",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="pipeline.run"
                    ),
                ),
            ],
            bases=("jobs.job",),
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("turn", models.PositiveIntegerField()),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("detected", "Proposed from the repository"),
                            ("present", "The project's present settings"),
                            ("person", "Edited by a person"),
                            ("repair", "Repaired by an agent"),
                        ],
                        max_length=20,
                    ),
                ),
                ("settings", models.JSONField()),
                ("variables", models.JSONField()),
                ("test", models.TextField(blank=True)),
                ("summary", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("running", "Running"), ("green", "Green"), ("failed", "Failed")],
                        default="running",
                        max_length=20,
                    ),
                ),
                ("problem", models.TextField(blank=True)),
                ("left_out", models.JSONField(default=list)),
                ("notes", models.JSONField(default=list)),
                (
                    "onboarding",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trials", to="onboarding.onboarding"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="onboarding",
            name="confirmed",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="onboarding.trial"
            ),
        ),
    ]
