- id: no-deploy
  description: Deploys go through the pipeline.
  language: rule
  when: {command: deploy}
  then: deny
  message: Use the pipeline.
