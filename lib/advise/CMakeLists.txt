# The choice itself is part of libumx. Reading traces and printing are for `umx advise` alone.
target_sources(umx-objects PRIVATE
  choose.c cost.c curve.c node.c profile.c rank.c rates.c route.c rules.c strategies.c
)

add_library(umx-advisor STATIC answer.c recipe.c screen.c screen_sites.c site.c sites.c words.c)
target_link_libraries(umx-advisor PUBLIC umx-findings)
