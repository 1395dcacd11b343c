"""What a notebook needs: parameters, provenance, results, and showing things on a page."""
