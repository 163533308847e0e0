"""Nodes as documents, and back. LlamaIndex fuses on a hash of text and metadata, so neither may change."""

import json

from llama_index.core.constants import DATA_KEY
from llama_index.core.schema import BaseNode, MetadataMode, TextNode
from llama_index.core.storage.docstore.utils import doc_to_json, json_to_doc

from ..types import Hit, NewDocument

SOURCE_KEY = "_ref_doc_id"
_REST_KEY = "_node"  # its class, relationships and templates: one string, since no filter needs them
ADDED_KEYS = (SOURCE_KEY, _REST_KEY, "_empty_lists")  # version 0.1 stored the last one too


def to_document(node: BaseNode) -> NewDocument:
    rest = doc_to_json(node)
    for key in ("text", "metadata", "embedding"):
        rest[DATA_KEY].pop(key, None)
    metadata = {**node.metadata, SOURCE_KEY: node.ref_doc_id, _REST_KEY: json.dumps(rest)}
    return {"id": node.node_id, "text": node.get_content(MetadataMode.NONE), "metadata": metadata}


def to_node(hit: Hit) -> BaseNode:
    stored = hit.get("metadata", {})
    metadata = {key: value for key, value in stored.items() if key not in ADDED_KEYS}
    if _REST_KEY not in stored:  # written by something else, such as `bm25-service ingest`
        return TextNode(id_=hit["id"], text=hit["text"], metadata=metadata)
    node = json.loads(stored[_REST_KEY])
    node[DATA_KEY] |= {"text": hit["text"], "metadata": metadata}
    return json_to_doc(node)
