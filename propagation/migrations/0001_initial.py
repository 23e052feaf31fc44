import django.db.models.deletion
import propagation.models.imports
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('core', '0001_initial'),
        ('ontology_admin', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='FeedbackState',
            fields=[
                ('ontology', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='feedback', serialize=False, to='ontology_admin.ontology')),
                ('version', models.PositiveBigIntegerField(default=0)),
                ('epoch', models.PositiveIntegerField(default=0)),
                ('tags_version', models.PositiveBigIntegerField(default=0)),
                ('people_version', models.PositiveBigIntegerField(default=0)),
                ('newest_event', models.FloatField(null=True)),
                ('oldest_event', models.FloatField(null=True)),
                ('actions', models.JSONField(default=list)),
                ('changed', models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name='Batch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField(blank=True)),
                ('kind', models.CharField(blank=True, max_length=10)),
                ('state', models.CharField(choices=[('staged', 'Staged'), ('importing', 'Importing'), ('imported', 'Imported'), ('undone', 'Undone'), ('discarded', 'Discarded')], default='imported', max_length=10)),
                ('version', models.PositiveBigIntegerField(null=True)),
                ('upload', models.FileField(blank=True, max_length=200, upload_to=propagation.models.imports._import_path)),
                ('rejected_rows', models.FileField(blank=True, max_length=200, upload_to=propagation.models.imports._import_path)),
                ('interpretation', models.JSONField(default=dict)),
                ('accepted', models.PositiveIntegerField(default=0)),
                ('duplicates', models.PositiveIntegerField(default=0)),
                ('rejected', models.PositiveIntegerField(default=0)),
                ('report', models.JSONField(default=dict)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='core.job')),
                ('ontology', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='batches', to='ontology_admin.ontology')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'verbose_name_plural': 'batches',
            },
        ),
        migrations.CreateModel(
            name='Context',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('description', models.TextField(blank=True)),
                ('surface', models.JSONField(blank=True, default=dict)),
                ('parameters', models.JSONField(blank=True, default=dict)),
                ('weights', models.JSONField(blank=True, default=dict)),
                ('updated', models.DateTimeField(auto_now=True)),
                ('ontology', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='contexts', to='ontology_admin.ontology')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ident', models.TextField()),
                ('title', models.TextField(blank=True)),
                ('text', models.TextField(blank=True)),
                ('url', models.TextField(blank=True)),
                ('authors', models.TextField(blank=True)),
                ('year', models.IntegerField(null=True)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='propagation.batch')),
                ('ontology', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='ontology_admin.ontology')),
            ],
        ),
        migrations.CreateModel(
            name='Person',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('ident', models.TextField()),
                ('attributes', models.JSONField(default=dict)),
                ('account', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='propagation.batch')),
                ('ontology', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='people', to='ontology_admin.ontology')),
            ],
            options={
                'verbose_name_plural': 'people',
            },
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('concept', models.PositiveIntegerField(null=True)),
                ('action', models.TextField(blank=True)),
                ('value', models.FloatField(null=True)),
                ('rating', models.FloatField(null=True)),
                ('low', models.FloatField(null=True)),
                ('high', models.FloatField(null=True)),
                ('quality', models.FloatField(null=True)),
                ('time', models.FloatField()),
                ('fingerprint', models.BigIntegerField(db_index=True, null=True)),
                ('duplicate', models.BooleanField(db_default=False, default=False)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='propagation.batch')),
                ('item', models.ForeignKey(db_constraint=False, db_index=False, null=True, on_delete=django.db.models.deletion.DO_NOTHING, related_name='+', to='propagation.item')),
                ('person', models.ForeignKey(db_constraint=False, on_delete=django.db.models.deletion.DO_NOTHING, related_name='events', to='propagation.person')),
            ],
        ),
        migrations.CreateModel(
            name='Description',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('fields', models.JSONField()),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='descriptions', to='propagation.batch')),
                ('item', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='propagation.item')),
                ('person', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='propagation.person')),
            ],
        ),
        migrations.CreateModel(
            name='Declaration',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('concept', models.PositiveIntegerField()),
                ('level', models.FloatField()),
                ('start', models.FloatField()),
                ('end', models.FloatField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('person', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='declarations', to='propagation.person')),
            ],
        ),
        migrations.CreateModel(
            name='Cohort',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('ontology', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cohorts', to='ontology_admin.ontology')),
                ('members', models.ManyToManyField(related_name='cohorts', to='propagation.person')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('concept', models.PositiveIntegerField()),
                ('confidence', models.FloatField(default=1)),
                ('batch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='propagation.batch')),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='propagation.item')),
            ],
        ),
        migrations.AddIndex(
            model_name='batch',
            index=models.Index(fields=['ontology', 'version'], name='propagation_ontolog_792f22_idx'),
        ),
        migrations.AddConstraint(
            model_name='context',
            constraint=models.UniqueConstraint(fields=('ontology', 'name'), name='one_context_per_name'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('ontology', 'ident'), name='one_item_per_id'),
        ),
        migrations.AddConstraint(
            model_name='person',
            constraint=models.UniqueConstraint(fields=('ontology', 'ident'), name='one_person_per_id'),
        ),
        migrations.AddConstraint(
            model_name='cohort',
            constraint=models.UniqueConstraint(fields=('ontology', 'name'), name='one_cohort_per_name'),
        ),
    ]
