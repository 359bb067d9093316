package rules

var infrastructureRules = []rule{
	{"infra.destroy", Ask, "Tears down deployed infrastructure.",
		"Show the user the plan: `terraform plan -destroy`, `pulumi preview` or `cdk diff`.", []string{
			"terraform|tofu|terragrunt destroy", "terraform|tofu|terragrunt apply +-destroy|--destroy",
			"terragrunt run-all|run destroy",
			"terragrunt destroy-all", "pulumi destroy|down", "cdk|aws-cdk|cdktf destroy", "serverless|sls|sst remove",
			"sam delete",
			"amplify delete", "amplify env remove", "azd down", "copilot app|env|svc delete", "eb terminate",
			"nomad job stop +-purge",
		}},
	{"infra.state", Ask, "Deletes or overwrites the record of what is deployed.",
		"Look first with `terraform state list`, and keep a copy: `terraform state pull > /tmp/state.json`.", []string{
			"terraform|tofu|terragrunt state rm|push", "terraform|tofu|terragrunt workspace delete",
			"terraform|tofu|terragrunt force-unlock",
			"pulumi stack rm", "pulumi state delete",
		}},
	{"infra.unreviewed", Ask, "Applies a plan that nobody has read, which may replace or delete resources.",
		"Save a plan with `terraform plan -out=tfplan`, show it, and then run `terraform apply tfplan`.", []string{
			"terraform|tofu|terragrunt ... apply +-auto-approve|--auto-approve",
		}},
}
