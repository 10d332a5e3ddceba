"""Documents as one offline HTML page: the marked text, a graph and tables."""

from spanwise.view.viewer.page import content_security_policy, page_of, write_page
from spanwise.view.viewer.vocabulary import Vocabulary

__all__ = ["Vocabulary", "content_security_policy", "page_of", "write_page"]
