"""Results that leave this machine, or come from another."""
