from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('propagation', '0003_population_chunks'),
    ]

    operations = [
        migrations.AddField(
            model_name='feedbackstate',
            name='swap_epoch',
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(condition=models.Q(('quality__isnull', False)), fields=['batch'], name='scores_by_batch'),
        ),
        migrations.AddIndex(
            model_name='event',
            index=models.Index(condition=models.Q(('quality__isnull', False)), fields=['person'], name='scores_by_person'),
        ),
    ]
