from industrynav_ros.nodes.qa.start import run_qa_node

__all__ = ["run_qa_node"]
