package builtin

import (
	"github.com/cuaplan/cuaplan/internal/bedrock"
	"github.com/cuaplan/cuaplan/internal/record"
)

// IdentityFile is the name of caller-identity's record.
const IdentityFile = "identity.json"

// IdentityRecord is an identity.json.
type IdentityRecord struct {
	record.Header
	bedrock.Identity
}

// IdentityOutputs are those of caller-identity.
type IdentityOutputs struct {
	Account       string           `plan:"account" doc:"The caller's AWS account."`
	PrincipalKind string           `plan:"principal_kind" doc:"user, assumed-role or federated-user. The ARN is not kept."`
	Region        string           `plan:"region" doc:"The region in which STS was asked."`
	Endpoint      bedrock.Endpoint `plan:"endpoint" doc:"The url of STS, and its kind: aws, custom or mock."`
}

// IdentityOutputsOf gives the outputs that follow from what STS said.
func IdentityOutputsOf(caller bedrock.Identity) IdentityOutputs {
	return IdentityOutputs{
		Account: caller.Account, PrincipalKind: caller.PrincipalKind, Region: caller.Region, Endpoint: caller.Endpoint,
	}
}
