from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('propagation', '0004_swap_epoch_and_quality_scores'),
    ]

    operations = [
        migrations.AddField(
            model_name='batch',
            name='spans',
            field=models.JSONField(null=True),
        ),
    ]
