"""Trodden: travel advice mined from many people's location histories."""
