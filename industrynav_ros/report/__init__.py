"""Tables, pictures and pages made from a run folder."""
