"""Cold start without Django: what is known of people beforehand, and the profiles that follow from it."""
