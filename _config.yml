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
  extra_extensions: [sphinx.ext.autodoc]
  config:
    html_static_path: [book/_static]
    html_css_files: [tonebook.css]
    html_theme_options:
      navbar_persistent: [] # The sidebar has the search box already.
    autodoc_typehints: none
    default_role: code
    bibtex_reference_style: author_year
    myst_heading_anchors: 2
    nb_code_prompt_show: Show the parameters
    nb_code_prompt_hide: Hide the parameters
