"""Tables, pictures and pages made from a navigation run."""
