"""LoRA training of a vision-language model on examples of images, a prompt and an answer."""
