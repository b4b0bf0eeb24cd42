package trace

// NegativeCases is what came of the files that show each posture on purpose, to prove that it is rejected.
type NegativeCases struct {
	// Rejected and Missing name the cases. Both are empty for a bundle that needs none.
	Rejected, Missing []string
	Findings          Findings
}

func negativeSources(files *folder) map[string]*source {
	sources := map[string]*source{}
	for _, posture := range postures {
		if name := posture.name + ".json"; files.has(name) {
			sources[posture.name] = &source{name: name, code: codeNegativeCase, findings: &Findings{}}
		}
	}
	return sources
}

// checkNegativeCases requires that a bundle with any negative case has all eight, each rejected with its own code.
func (c *content) checkNegativeCases() *NegativeCases {
	cases := &NegativeCases{}
	if !c.manifest.ContainsNegativeCases && len(c.negativeCases) == 0 {
		return cases
	}
	for _, posture := range postures {
		switch file, s := posture.name+".json", c.negativeCases[posture.name]; {
		case s == nil:
			cases.Findings.onFile(file, 0, codeNegativeCase,
				"the file is missing, and a bundle that has or declares negative cases needs all eight")
		case !s.parsed || !s.findings.has(posture.code):
			cases.Findings.onFile(file, 1, codeNegativeCase,
				"this case must be rejected with %s, but nothing in it breaks that rule", phrase(posture.code))
		default:
			cases.Rejected = append(cases.Rejected, posture.name)
			continue
		}
		cases.Missing = append(cases.Missing, posture.name)
	}
	return cases
}
