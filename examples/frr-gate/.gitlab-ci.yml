# The CI/CD variable RAILYARD_IMAGE names Railyard's container image in your registry.
fabric:
  image: $RAILYARD_IMAGE
  timeout: 30 minutes
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    # GitLab caches only what lies inside the project's folder.
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    key: railyard
    paths: [.cache/railyard]
    when: always
  script:
    # The runner clones as root, and the image runs as an ordinary user.
    - git config --global --add safe.directory "$CI_PROJECT_DIR"
    - git fetch --depth 1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - mkdir target
    - git archive FETCH_HEAD | tar -x -C target
    - ./gate target
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/change/junit.xml
