"""From a bound to a decision."""
