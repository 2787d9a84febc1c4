# The fourteen models of the IndustryNav paper, through OpenRouter, three repeats each:
#
#   OPENROUTER_API_KEY=... industrynav eval --config config/paper-table.yaml
#
# The labels are the paper's. It gives no ids, so each is matched by name.
# Ids and prices (US dollars per million tokens) are from a third party's copy of OpenRouter's catalogue,
# made in 2026. None was tried against OpenRouter itself: check them at https://openrouter.ai/models.
# A row is left out from the day under `withdrawn`. Those days are the makers' shutdown dates, as the openai SDK
# 3.76 and the catalogue of litellm 1.115 list them. To try such a row all the same, delete its mark.
# Prices serve the estimate and the cost limit. A reply's cost is what OpenRouter reports.
repeats: 3
engine: local
parallel: 48
models:
  - {label: GPT-4o, id: openai/gpt-4o, input_price: 2.50, output_price: 10.00, withdrawn: 2027-01-14}
  - {label: Seed-2.0-mini, id: bytedance-seed/seed-2.0-mini, input_price: 0.10, output_price: 0.40}
  - {label: GPT-5-mini, id: openai/gpt-5-mini, input_price: 0.25, output_price: 2.00, withdrawn: 2026-12-11}
  - {label: Qwen3.5-plus-02-15, id: qwen/qwen3.5-plus-02-15, input_price: 0.26, output_price: 1.56}
  - {label: Claude-Haiku-4.5, id: anthropic/claude-haiku-4.5, input_price: 1.00, output_price: 5.00}
  - {label: Claude-Sonnet-4.5, id: anthropic/claude-sonnet-4.5, input_price: 3.00, output_price: 15.00, withdrawn: 2026-11-30}
  - {label: GPT-5.2, id: openai/gpt-5.2, input_price: 1.75, output_price: 14.00}
  - {label: Gemini-2.5-flash, id: google/gemini-2.5-flash, input_price: 0.30, output_price: 2.50, withdrawn: 2026-12-01}
  - {label: Gemini-3-flash, id: google/gemini-3-flash-preview, input_price: 0.50, output_price: 3.00}
  - {label: Claude-Sonnet-4.6, id: anthropic/claude-sonnet-4.6, input_price: 3.00, output_price: 15.00}
  - {label: Qwen3-VL-8b-Instruct, id: qwen/qwen3-vl-8b-instruct, input_price: 0.12, output_price: 0.46}
  - {label: Qwen3-VL-30b-A3B-Instruct, id: qwen/qwen3-vl-30b-a3b-instruct, input_price: 0.15, output_price: 0.60}
  - {label: LLaMA-4-Scout, id: meta-llama/llama-4-scout, input_price: 0.10, output_price: 0.30}
  # Not in that copy of the catalogue, so it counts as withdrawn. It has no price, which a cost limit needs.
  - {label: Nemotron-nano-12b-v2-VL, id: nvidia/nemotron-nano-12b-v2-vl, withdrawn: true}
