"""The demo: a food and drink hierarchy with simulated people, loaded as a user's files would be."""
