umx_check_suite(observe-events SOURCES test_events.c LIBRARIES umx-static LABELS library)
