import time
from typing import Any

from django.db import migrations, models


def end_revoked_links(apps: Any, editor: Any) -> None:
    revoked = apps.get_model("recommender", "Invitation").objects.using(editor.connection.alias)
    revoked.filter(digest=None).update(ended=time.time())


class Migration(migrations.Migration):
    dependencies = [
        ("recommender", "0002_full_text_index"),
    ]

    operations = [
        migrations.AddField(
            model_name="invitation",
            name="ended",
            field=models.FloatField(default=0),
        ),
        migrations.AddField(
            model_name="subscription",
            name="asked",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="subscription",
            name="unconfirmed",
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.RunPython(end_revoked_links, migrations.RunPython.noop),
    ]
