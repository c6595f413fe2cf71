from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("roadmaps", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="roadmap",
            name="deleted",
            field=models.BooleanField(default=False),
        ),
    ]
