package model

import (
	"fmt"
	"regexp"
)

// geographies gives the regions from which each profile can be called, and one to suggest.
var geographies = map[string]struct {
	regions *regexp.Regexp
	example string
}{
	"global": {regexp.MustCompile(`^(us|ca|mx|sa|eu|il|me|af|ap)-[a-z]+-[0-9]+$`), "us-east-1"},
	"us":     {regexp.MustCompile(`^(us|ca)-[a-z]+-[0-9]+$`), "us-east-1"},
	"eu":     {regexp.MustCompile(`^eu-`), "eu-central-1"},
	"jp":     {regexp.MustCompile(`^ap-northeast-[13]$`), "ap-northeast-1"},
	"au":     {regexp.MustCompile(`^ap-southeast-[246]$`), "ap-southeast-2"},
	"apac":   {regexp.MustCompile(`^ap-`), "ap-southeast-1"},
}

// CheckRegion refuses a region from which the model's profile cannot be called.
func (m Model) CheckRegion(region string) error {
	if served := geographies[m.Profile]; !served.regions.MatchString(region) {
		return fmt.Errorf("the profile of %s does not serve %s; set region to one that it does, such as %s",
			m.ID(), region, served.example)
	}
	return nil
}
