"""An OpenStreetMap file as a street map."""
