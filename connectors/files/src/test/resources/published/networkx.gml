graph [
  multigraph 1
  node [
    id 0
    label "zo&#235;"
    type "user"
    age 30
    code "007"
    ok 1
  ]
  node [
    id 1
    label "&#26481;&#20140;"
    type "city"
    size 2
  ]
  node [
    id 2
    label "<bob> &#38; &#34;co&#34;"
    type "user"
    code "1.5"
    ok 0
  ]
  node [
    id 3
    label "alone"
    type "city"
    size 0.5
  ]
  edge [
    source 0
    target 1
    key 0
    type "visits"
    weight 0.5
  ]
  edge [
    source 0
    target 2
    key 0
    type "knows"
    weight 2.0
  ]
  edge [
    source 0
    target 2
    key 1
    type "knows"
    weight 3.0
  ]
  edge [
    source 0
    target 0
    key 0
    type "knows"
    weight 4.0
  ]
  edge [
    source 1
    target 2
    key 0
    type "visits"
    weight 1.E-07
  ]
]
