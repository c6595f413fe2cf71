import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Supply",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(choices=[("variable", "Variable"), ("file", "File")], max_length=20)),
                ("name", models.CharField(max_length=1000)),
                ("sealed", models.TextField()),
                ("secret", models.BooleanField(default=True)),
                ("given_to", models.JSONField(default=list)),
                ("changed", models.DateTimeField(auto_now=True)),
                ("changed_by", models.CharField(max_length=150)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="supplies", to="projects.project"
                    ),
                ),
            ],
            options={
                "ordering": ["-kind", "name"],
                "constraints": [
                    models.UniqueConstraint(fields=("project", "kind", "name"), name="one_supply_of_a_name")
                ],
            },
        ),
    ]
