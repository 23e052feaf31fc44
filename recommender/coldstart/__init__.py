"""Initial profiles from publications and relations: their sources, their use, and the experiment."""
