"""The controller and the stop rules: sensors and intents in; free space, stop causes and velocities out."""
