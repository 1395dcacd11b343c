title: tonebook
author: the tonebook contributors
copyright: "2027"
only_build_toc_files: true

# papermill runs the chapters. The book's own cache would miss changes to the library.
execute:
  execute_notebooks: "off"

bibtex_bibfiles: [book/references.bib]

parse:
  myst_enable_extensions: [colon_fence, deflist]

sphinx:
  config:
    # Jupyter Book's own list has Thebe, whose script throws an error on every page.
    extensions:
      [jupyter_book, myst_nb, sphinx.ext.autodoc, sphinx_book_theme, sphinx_copybutton, sphinx_external_toc,
       sphinx_comments, sphinx_design, sphinx_togglebutton, sphinxcontrib.bibtex]
    html_show_search_summary: false # tonebook.js shows snippets that work from disk too.
    html_static_path: [book/_static]
    html_css_files: [tonebook.css]
    html_js_files: [tonebook.js]
    html_theme_options:
      navbar_persistent: [] # The sidebar has the search box already.
    autodoc_typehints: none
    default_role: code
    bibtex_reference_style: author_year
    myst_heading_anchors: 3
