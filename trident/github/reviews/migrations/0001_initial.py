import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("github", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PersonsPull",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.PositiveIntegerField()),
                ("title", models.TextField(blank=True)),
                ("due", models.BooleanField(default=True)),
                ("asked_by", models.CharField(blank=True, max_length=150)),
                ("heard", models.JSONField(default=list)),
                ("changed", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "repository",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="persons_pulls",
                        to="github.repository",
                    ),
                ),
            ],
            options={
                "ordering": ["-changed"],
            },
        ),
        migrations.CreateModel(
            name="PullReview",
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
                ("ordinal", models.PositiveIntegerField()),
                ("description", models.TextField(blank=True)),
                ("base", models.CharField(max_length=1000)),
                ("start", models.CharField(blank=True, max_length=64)),
                ("policy", models.CharField(blank=True, max_length=64)),
                ("opinions", models.JSONField(default=list)),
                ("findings", models.JSONField(default=list)),
                (
                    "pull",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reviews", to="reviews.personspull"
                    ),
                ),
            ],
            bases=("jobs.job",),
        ),
        migrations.AddField(
            model_name="personspull",
            name="review",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="reviews.pullreview"
            ),
        ),
        migrations.CreateModel(
            name="ReviewIntake",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "mode",
                    models.CharField(
                        choices=[("off", "Off"), ("request", "On request"), ("all", "All")],
                        default="off",
                        max_length=10,
                    ),
                ),
                (
                    "outsiders_per_day",
                    models.PositiveIntegerField(
                        default=20, validators=[django.core.validators.MaxValueValidator(10000)]
                    ),
                ),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("labels_made", models.JSONField(blank=True, default=list)),
                (
                    "request_label",
                    models.CharField(
                        default="trident-review",
                        max_length=50,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[^,\\x00-\\x1f]*\\w[^,\\x00-\\x1f]*\\Z",
                                "A label is a word or a few, with no comma.",
                            )
                        ],
                    ),
                ),
                (
                    "repository",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="github.repository"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="pullreview",
            constraint=models.UniqueConstraint(fields=("pull", "ordinal"), name="one_review_per_ordinal"),
        ),
        migrations.AddConstraint(
            model_name="personspull",
            constraint=models.UniqueConstraint(fields=("repository", "number"), name="one_row_per_persons_pull"),
        ),
    ]
