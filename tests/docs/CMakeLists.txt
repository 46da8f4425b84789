umx_end_to_end(docs-pages test_pages.py)

if(UMX_HAVE_HIP)
  umx_end_to_end(docs-readme test_readme.py LABELS runtime)
  umx_end_to_end(docs-flags test_flags.py LABELS runtime)
else()
  umx_skipped(docs-readme "needs hipcc")
  umx_skipped(docs-flags "needs hipcc")
endif()
