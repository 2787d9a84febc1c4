"""The five embodied tasks: description, questions, dialogue, navigation and planning."""
