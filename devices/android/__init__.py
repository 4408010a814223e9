"""Makes machine files from Android's `power_profile.xml`."""
