"""From a query to ranked, explained hits."""
