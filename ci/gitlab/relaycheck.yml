# Include this, and extend .relaycheck in a job whose image is Debian or Ubuntu. docs/ci.md has an example.
.relaycheck:
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    RELAYCHECK_SOURCE: relaycheck
    RELAYCHECK_REPORTS: relaycheck-reports
  script:
    # GitLab numbers the jobs of a matrix as it does those of "parallel: N", so only the user knows which are shards.
    - if [ "${RELAYCHECK_SHARD:-}" = parallel ]; then export RELAYCHECK_SHARD="${CI_NODE_INDEX:-1}/${CI_NODE_TOTAL:-1}"; fi
    - '"$RELAYCHECK_SOURCE/ci/job"'
  artifacts:
    when: always
    paths:
      - $RELAYCHECK_REPORTS
    reports:
      junit: $RELAYCHECK_REPORTS/junit.xml
