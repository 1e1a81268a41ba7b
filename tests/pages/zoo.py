"""A small graph with chosen guesses."""

TURTLE = """
z:Cat rdfs:subClassOf z:Predator . z:Dog rdfs:subClassOf z:Predator . z:Predator rdfs:subClassOf z:Animal .
z:Reptile rdfs:subClassOf z:Animal . z:BigCat rdfs:subClassOf z:Cat . z:Predator owl:disjointWith z:Grazer .
z:lion a z:Cat ; rdfs:label "lion" ; z:habitat z:savanna .
z:wolf a z:Dog ; rdfs:label "grey wolf" ; z:habitat z:forest .
z:lynx a z:Animal ; rdfs:label "Eurasian lynx" ; z:habitat z:forest .
z:zebra a z:Grazer ; rdfs:label "zebra" ; z:habitat z:savanna .
z:caiman a z:Crocodilian . z:gharial a z:Crocodilian . z:Wildcat a owl:Class .
z:savanna rdfs:label "the savanna" . z:forest rdfs:label "the forest" . z:tundra rdfs:label "the tundra" .
z:c17 skos:prefLabel "Density matrix renormalization group" ; skos:altLabel "DMRG" .
z:Margherita rdfs:label "Margherita"@en ; skos:altLabel "Margherita Pizza"@en .
z:t1 rdfs:label "Tromsø" . z:l1 rdfs:label "Łódź" .
z:m1 rdfs:label "Mary" ; a z:Person ; z:married z:john . z:m2 rdfs:label "Mary" ; a z:Person ; z:married z:paul .
"""
GUESSES = {
    "types": {"z:lynx a z:Cat": 0.8},
    "subclasses": {"z:Crocodilian rdfs:subClassOf z:Reptile": 0.9, "z:Wildcat rdfs:subClassOf z:Cat": 0.7},
    "links": {"z:wolf z:habitat z:tundra": 0.6, "z:zebra z:habitat z:forest": 0.55, "z:lynx z:habitat z:tundra": 0.2},
}
