"""The Explore page, and the calls that give a profile and its explanation."""
