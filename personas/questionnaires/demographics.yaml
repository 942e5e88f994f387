title: About you
instructions: These last questions are optional. Leave out any that you prefer not to answer.
items:
  age: {text: How old are you?, between: [10, 120]}
  gender: {text: What is your gender?, choices: [Woman, Man, Non-binary, Another gender]}
