from django.db import migrations, models

import trident.agents.kinds


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="agent",
            name="kind",
            field=models.CharField(choices=trident.agents.kinds.labels, max_length=20),
        ),
    ]
