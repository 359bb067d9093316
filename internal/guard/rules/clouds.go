package rules

var cloudRules = []rule{
	{"cloud.storage", Ask, "Deletes a bucket or stored objects.",
		"List what would go, as with `aws s3 rm s3://bucket/prefix --recursive --dryrun`.", []string{
			"aws s3 rb|rm", "aws s3 sync +--delete", "gsutil rb|rm",
			"gsutil rsync +-d !-n", "gcloud ... storage rm",
			"gcloud ... storage rsync +--delete-unmatched-destination-objects", "az storage ... delete-batch|remove",
			"azcopy remove|rm",
			"azcopy sync +--delete-destination", "s3cmd rb", "s3cmd|mc del|rm +-r|--recursive",
			"s3cmd sync +--delete-removed",
			"mc rb", "mc mirror +--remove", "restic forget|prune", "borg delete|prune",
		}},
	{"cloud.minor", Warn, "Deletes a message, a label or a cache in a cloud.",
		"Look at it first, as with `gh cache list`.", []string{
			"aws * delete-message|delete-tags|delete-change-set", "gh cache|label|run delete",
		}},
	{"cloud.delete", Ask, "Deletes cloud resources, and any data in them.",
		"Describe or stop them instead, as with `aws ec2 describe-instances`, and leave the deletion to the user.",
		[]string{
			"aws * delete-*|terminate-*|purge-*|deregister-*|batch-delete-*|schedule-key-deletion|close-account",
			"aws-nuke|cloud-nuke",
			"gcloud ... delete|destroy|delete-all", "az ... delete|purge", "az deployment +--mode=Complete", "bq rm",
			"doctl|hcloud|linode-cli|vultr-cli|scw|oci|openstack|ibmcloud|civo ... delete|rm|destroy|terminate",
			"vault kv destroy", "vault kv metadata delete", "vault secrets disable",
		}},
	{"cloud.platform", Ask, "Deletes a hosted application, project or database.",
		"Scale it down or take a backup, as with `heroku pg:backups:capture`, and leave the deletion to the user.",
		[]string{
			"heroku destroy|*:destroy|apps:delete|pg:reset|pg:backups:restore|pg:backups:delete|pg:copy|addons:remove",
			"fly|flyctl destroy",
			"fly|flyctl apps|app|volumes|volume|vol|machine|machines|m|postgres|pg|redis|orgs " +
				"destroy|delete|remove|rm",
			"vercel remove|rm", "vercel project|projects|domains|dns|env remove|rm", "netlify sites:delete",
			"railway delete|down",
			"railway volume|environment|project delete",
			"firebase *:delete|database:remove|hosting:disable|functions:secrets:destroy",
			"wrangler ... delete", "supabase projects|branches delete", "supabase storage rm +-r|--recursive",
			"turso db|group destroy",
			"neon|neonctl|pscale|atlas|render|koyeb ... delete", "dokku *:destroy", "cf delete|delete-*",
		}},
	{"cloud.repository", Ask, "Deletes or overwrites a hosted repository, or its releases, issues or secrets.",
		"Archive or close it instead, as with `gh repo archive NAME` or `gh issue close 12`.", []string{
			"gh|glab repo|release|issue|secret|variable|gist|project|codespace|ssh-key delete|delete-asset|remove",
			"gh repo sync +--force",
			"gh|glab api +-X=DELETE|--method=DELETE|-XDELETE|-X=delete",
		}},
}
