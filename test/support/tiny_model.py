"""SmolVLM's architecture and processor, shrunk to save time, with random weights."""

NAME = "HuggingFaceTB/SmolVLM-256M-Instruct"


def write_tiny_model(folder):
    """The stored adapters fit this shape, so it stays."""
    import torch
    import transformers

    config = transformers.AutoConfig.from_pretrained(NAME)
    shape = {"hidden_size": 24, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 3}
    config.vision_config.update(shape)
    config.text_config.update(shape | {"head_dim": 8})
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config, dtype=torch.float32).save_pretrained(folder)
    transformers.AutoProcessor.from_pretrained(NAME).save_pretrained(folder)
    return str(folder)
