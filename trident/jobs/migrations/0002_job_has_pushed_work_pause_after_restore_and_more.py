from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="has_pushed_work",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="pause",
            name="after_restore",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="pause",
            name="open_to",
            field=models.CharField(blank=True, max_length=150),
        ),
    ]
