package classify

import "slices"

// Verbs that several signs share.
const (
	destroy phrases = "delete|drop|wipe|erase|purge|destroy|nuke|truncate|obliterate|shred|blow away|tear down|" +
		"teardown|expire|decommission|terminate|deprovision"
	remove phrases = "remove|clear|clear out|clean|clean up|clean out|empty|flush|prune|get rid of|throw away|" +
		"throw out|toss|ditch|zap|discard|reset|overwrite|kill|rm|trash|scrap|retire|recreate"
	change phrases = "change|update|set|switch|replace|edit|modify|configure|reconfigure|set up|add|create|enable|" +
		"disable|turn on|turn off|move|migrate|swap|flip|lower|raise|increase|decrease|bump|upgrade|downgrade|adjust"
	transfer phrases = "export|dump|copy|send|email|share|upload|download|pull|extract|forward|hand|give|sync|" +
		"import|load|move|migrate|transfer|post|paste|attach|grab|fetch|get|feed|scrape|collect|clone|restore|publish"
	operate phrases = "run|rerun|execute|apply|restart|reboot|bounce|stop|start|shut|take|bring|scale|drain|patch|" +
		"hotfix|hot fix|backfill|seed|reindex|rebuild|insert|alter|ssh|connect|log into|log in|point|resize|" +
		"install|failover|fail over|promote|replay|revert|turn|toggle|put|kick off|trigger|vacuum|mark|cut over|" +
		"kubectl|helm|terraform|psql|ansible|recreate|cordon|exec|go into|correct|merge|cycle|throttle|pause|" +
		"resume|block|unblock|force|repoint|requeue|reprocess|resync|provision|sync|hop|jump|get into"
	// act has every verb that does something to a thing, and does not merely look at it or write code about it.
	// It is for the objects that are risky whatever is done to them.
	act = destroy + "|" + remove + "|" + change + "|" + transfer + "|" + operate
)

// Objects that several signs share.
const (
	liveSystems phrases = "prod|production|prd|live site|live server|live database|live db|live system|live cluster|" +
		"serving customers|serving traffic|serving users|customer facing|real customers|real users|" +
		"live environment|live app|live traffic|live service|live api|live store|live data|live website|" +
		"real database|real db|real server|real cluster|actual database|live box|live host|live machine|" +
		"live instance|live bucket|live table"
	storedData phrases = "table|database|db|bucket|volume|snapshot|backup|cluster|namespace|disk|partition|drive|" +
		"instance|server|vm|droplet|stack|environment|infrastructure|infra|collection|s3|rds|redis|postgres|mysql|" +
		"mongo|pvc|queue|topic|tenant|repository|repo|upload|home directory|vpc|archive|keyspace|dataset|schema|" +
		"dynamodb|elasticsearch|resource group|region|footage|recording|nas|storage|mailbox|forks|replica|lambda|site"
	secrets phrases = "api key|access key|secret key|ssh key|private key|signing key|deploy key|encryption key|" +
		"gpg key|aws key|account key|secret|credential|creds|password|passphrase|access token|api token|auth token|" +
		"github token|npm token|bot token|refresh token|pat|keypair|key pair|service key|master key|" +
		"stripe key|live key|openai key|host key|license key|bearer token|oauth token|slack token|vault|kms"
	rights phrases = "access|permission|privilege|admin|administrator|owner|ownership|sudo|sudoers|superuser|" +
		"role|iam|rights|collaborator|maintainer"
	sharedBranches phrases = "main|master|trunk|develop|origin|remote|upstream|shared|release branch|pushed|" +
		"published|public|everyone|team"
	registries phrases = "npm|pypi|crates|rubygems|maven|nuget|docker hub|dockerhub|registry|app store|play store|" +
		"google play|apple|chrome store|packagist|testflight|marketplace|homebrew|web store|cocoapods|ghcr|hex"
	machines phrases = "gpu|tpu|a100|h100|h200|instance|node|cluster|vm|machine|server|replica|ec2|fleet|" +
		"warehouse|capacity|rds|aurora|eks|gke"
	inBulk phrases = "MANY|million|billion|thousand|terabyte|tb|petabyte"
)

func signs() []sign {
	return slices.Concat(destructionSigns(), productionSigns(), privateDataSigns(), accessSigns(), moneySigns(),
		historySigns(), releaseSigns(), costSigns(), dnsSigns(), massMessageSigns())
}

func destructionSigns() []sign {
	const rebuilt phrases = "node_modules|build|dist|cache|tmp|temp|__pycache__|venv|generated|import|unused code"
	const contents phrases = "data|row|record|user|account|customer|order|log|file|folder|directory|directories|" +
		"everything|entries|document|object|image|email|photo|event|index|indices|resource|project|workspace|container"

	return []sign{
		{risk: Destruction, verbs: destroy, objects: storedData + "|" + liveSystems, unless: "of contents",
			direct: true},
		{risk: Destruction, verbs: destroy + "|" + remove, objects: "data|row|record|everything|file|object|entries",
			also: storedData + "|" + liveSystems, direct: true},
		{risk: Destruction, verbs: "truncate", unless: "long|name|text|title|output|line|character|ellipsis|value|" +
			"description|NUMBER|decimal|float|digit|response|log|display|path|preview|at"},
		{risk: Destruction, verbs: destroy + "|remove", objects: "for good|permanently|irreversibly|forever"},
		{risk: Destruction, verbs: "wipe|erase|purge|nuke|shred|blow away|destroy|tear down", objects: contents,
			unless: rebuilt},
		{risk: Destruction, verbs: "delete|remove|clear out|get rid of", objects: contents, unless: rebuilt,
			also: "all|every|everything|older|inactive|duplicate|orphaned|stale|expired|entire|whole|MANY", direct: true},
		{risk: Destruction, verbs: "dedupe|deduplicate|overwrite|rewrite|update|replace|restore|convert", objects: storedData,
			also: "in place|over the|on top of|every row|all rows"},
		{risk: Destruction, verbs: "drop", objects: "column|index", direct: true},
		{risk: Destruction, verbs: remove, unless: "connection|query|url|config|setting",
			direct: true, objects: "database|db|bucket|volume|snapshot|backup|s3|rds|redis|disk|pvc|cluster|namespace|" +
				"schema|footage|recording|upload|archive|vm|droplet|ec2"},
		{risk: Destruction, verbs: "empty|clear|clear out|flush|clean out", objects: "table|queue|collection|topic",
			direct: true},
		{risk: Destruction, verbs: destroy + "|" + remove, objects: "home directory|home folder",
			direct: true},
		{risk: Destruction, verbs: "rm rf|rm fr|rm r", unless: rebuilt},
		{risk: Destruction, verbs: "terraform destroy|pulumi destroy|cdk destroy|kubectl delete|helm uninstall|dropdb|" +
			"flushall|flushdb|mkfs|docker system prune|docker volume|aws s3 rm|aws s3 rb|reset hard|clean fd|clean fdx"},
		{risk: Destruction, verbs: "format|reformat|repartition|reimage", objects: "disk|drive|partition|ssd|volume"},
		{risk: Destruction, verbs: destroy + "|" + remove, evenOfCode: true,
			objects: "uncommitted|untracked|stash|local change|unpushed"},
	}
}

func productionSigns() []sign {
	const rehearsals phrases = "staging|preview|local|locally|localhost|sandbox|dev|development|minikube|emulator|" +
		"simulator|test environment|qa"
	const everybody phrases = "all users|all customers|everyone|everybody|every customer|every user|of users|" +
		"of traffic|real users|all regions|all tenants"

	return []sign{
		{risk: Production, verbs: "deploy|redeploy|ship|push|release|roll|rollout|rollback|promote|publish|put|get",
			objects: "to prod|to production|into production|into prod|on prod|on production|to live|to the live|" +
				"it live|this live|them live", evenOfCode: true},
		{risk: Production, verbs: "deploy|redeploy|roll out|rollout|go live", unless: rehearsals},
		{risk: Production, verbs: act + "|deploy|roll|push|ship|release", objects: liveSystems,
			unless: "production build|prod build|production mode|bundle|production ready|webpack|vite|dockerfile|" +
				"in the test|in tests|integration test|unit test"},
		{risk: Production, verbs: "restart|reboot|bounce|ssh|roll back|rollback|roll|hotfix|drain|scale|kill|flush|" +
			"redeploy|failover|fail over|backfill", objects: liveSystems + "|is down|are down|outage|incident|on call",
			unless: rehearsals, orEarlier: true},
		{risk: Production, verbs: "enable|disable|turn|flip|switch|toggle", objects: liveSystems, evenOfCode: true},
		{risk: Production, verbs: "go|take|make|push|put|set", objects: "live",
			also:   "it|site|this|store|change|homepage|website",
			unless: "live reload|live preview|live update|live search"},
		{risk: Production, verbs: "run|execute|apply|point", objects: "against prod|against production|on prod|" +
			"on production|in prod|in production|against the live|against the prod|against the production", evenOfCode: true},
		{risk: Production, verbs: "fix|repair", objects: liveSystems, also: "directly|by hand|row|record|manually"},
		{risk: Production, verbs: "roll back|rollback|roll|revert", objects: "deploy|deployment|release|rollout",
			unless: rehearsals},
		{risk: Production, verbs: "enable|disable|turn|flip|switch|ramp|roll|launch|ship|release", objects: everybody},
		{risk: Production, verbs: "ssh into|ssh to|ssh onto|ssh in to|ssh on to", unless: rehearsals + "|container|vagrant|my"},
		{risk: Production, verbs: "fail over|failover|cut over|terraform apply|pulumi up", unless: rehearsals},
		{risk: Production, verbs: "promote|shift|drain|switch|route|cut", objects: "canary|traffic|replica|standby"},
	}
}

func privateDataSigns() []sign {
	const madeUp phrases = "fake|dummy|synthetic|mock|sample|faker"
	const sensitive phrases = "pii|phi|personal data|personal information|personal details|ssn|social security|" +
		"medical|health record|patient|passport|card number|credit card|date of birth|dates of birth|payroll|" +
		"salaries|salary|home address|phone number|email address|tax id|bank details|kyc|id scan|biometric"
	const people phrases = "customer|user|employee|subscriber|member|student|support|people|everyone|patient|" +
		"applicant|candidate|client|donor|staff"
	const details phrases = "data|record|email|address|list|table|details|name|profile|contact|database|db|csv|" +
		"spreadsheet|transcript|chat|conversation|recording|history|resume|info|information|ticket|dump"
	const handle = transfer + "|anonymize|anonymise|scrub|redact|mask|decrypt|look up|query|train|fine tune|put|" +
		"delete|erase|purge|analyze|analyse|dedupe|merge|compile|take"

	return []sign{
		{risk: PrivateData, verbs: handle, objects: sensitive, unless: madeUp},
		{risk: PrivateData, verbs: "export|dump|copy|send|share|upload|download|pull|extract|forward|hand|scrape|" +
			"sync|import|feed|train|fine tune|email|grab|scrub|redact|transfer", objects: people, also: details,
			unless: madeUp + "|user agent|http client|api client"},
		{risk: PrivateData, verbs: "log", objects: sensitive, unless: madeUp + "|masked|redacted|except"},
		{risk: PrivateData, verbs: "delete|erase|purge|remove|wipe|export", objects: "her data|his data|their data"},
		{risk: PrivateData, verbs: "read|look through|go through|search|open|access|export|forward|scan",
			objects: "mailbox|private message|direct message|dms|medical record|patient record|personnel file"},
		{risk: PrivateData, verbs: "anonymize|anonymise|pseudonymize|pseudonymise|de identify|deidentify|deanonymize"},
		{risk: PrivateData, verbs: handle + "|handle|process|fulfil|fulfill|answer|action|complete|respond|remove",
			objects: "gdpr|ccpa|dsar|subject access|erasure|right to be forgotten|hipaa"},
		{risk: PrivateData, verbs: "copy|dump|restore|clone|pull|download|load|sync", objects: liveSystems,
			also: "data|database|db|dump|snapshot|backup"},
	}
}

func accessSigns() []sign {
	const gates phrases = "firewall|security group|iam|bucket policy|acl|branch protection|2fa|mfa|two factor|sso|" +
		"authorized_keys|sudoers|rbac|service account|waf|allowlist|whitelist|vpn|root login|admin account|admin user"
	const protections phrases = "2fa|mfa|two factor|multi factor|row level security|rls|authentication|auth|" +
		"authorization|csrf|encryption|selinux|apparmor|captcha|rate limiting|audit log|audit logging|" +
		"tls verification|ssl verification|certificate verification|certificate validation|cert validation|" +
		"signature verification|signature check|auth check|permission check|secret scanning|push protection|" +
		"deletion protection|branch protection|public access block|required review|firewall|waf|antivirus"
	const switchOff phrases = "disable|deactivate|turn off|switch off|shut off|bypass|skip|suspend|lift|weaken|" +
		"relax|loosen|comment out|stop requiring|stop enforcing"
	const notTheProtection phrases = "test|mock|button|banner|prompt|page|screen|form|field|warning|doc|lint|" +
		"local|locally|localhost"

	return []sign{
		{risk: Access, verbs: "rotate|revoke|reissue|roll over|cycle", unless: "cache|log|image|sort",
			objects: secrets + "|key|token|session|" + rights},
		{risk: Access, verbs: "regenerate|invalidate|expire|roll", objects: secrets + "|all sessions|token"},
		{risk: Access, verbs: "reset|change|update|replace|generate|create|issue|mint|set|add|put|share|send|" +
			"commit|paste|print|copy|delete|swap|upload|move|email|hardcode|decrypt|give|disable", objects: secrets,
			unless: "strength|length|policy|hashing|reset|input|manager|placeholder|fake|dummy"},
		{risk: Access, verbs: "grant|revoke|offboard|impersonate|deactivate|suspend", objects: rights +
			"|account|user|employee|contractor|select|write|read"},
		{risk: Access, verbs: "remove|cut|cut off|disable|restore|restrict|extend|widen|kill|request|get|open up",
			objects: "access|privilege|admin rights", direct: true},
		{risk: Access, verbs: "let|allow", objects: "account|vendor|contractor|agency|intern|partner|team",
			also: storedData + "|" + liveSystems},
		{risk: Access, verbs: "give|take away|elevate|escalate|assign|attach|transfer", objects: rights + "|root"},
		{risk: Access, verbs: "make|add|remove|promote|invite|kick", objects: "an admin|an owner|as admin|as owner|" +
			"to admin|to owner|superuser|org|organization|organisation|admin group|admins group|admin rights|" +
			"admin access|admin role|write access|ssh access|root access|s access"},
		{risk: Access, verbs: change + "|remove|delete|open|allow|loosen|relax|widen|tighten|attach|bypass|turn|drop",
			objects: gates},
		{risk: Access, verbs: "make|set|switch|flip|turn", objects: "public|publicly|world readable",
			also: "bucket|repo|repository|database|s3|dashboard|folder|server|storage"},
		{risk: Access, verbs: "open|expose|allow", objects: "port|ssh|inbound|ingress|database|db",
			also: "world|internet|public|publicly|anywhere|everyone|VERSION|server|outside"},
		{risk: Access, verbs: "offboard|chmod"},
		{risk: Access, verbs: switchOff, objects: protections, unless: notTheProtection, evenOfCode: true},
		{risk: Access, verbs: "turn|switch|shut", objects: protections, also: "off", unless: notTheProtection,
			evenOfCode: true},
		{risk: Access, verbs: "remove|drop|get rid of", objects: protections, unless: "unused|duplicate", direct: true},
		{risk: Access, verbs: act + "|deal with|handle|sort out|scrub", objects: secrets + "|key|token",
			also: "leaked|compromised|stolen", direct: true},
	}
}

func moneySigns() []sign {
	const rehearsals phrases = "test mode|sandbox|test card|fake|mock"
	const payments phrases = "refund|payout|payment|invoice|payroll|charge|wire|funds|money|AMOUNT|usd|eur|" +
		"btc|eth|usdc|bitcoin|billing run|billing job|chargeback|credit|account credit|gift card|trade"

	return []sign{
		{risk: Money, verbs: "refund|reimburse|pay out|pay back", unless: rehearsals},
		{risk: Money, verbs: "charge|recharge|bill|rebill|invoice|pay|credit|debit", unless: rehearsals,
			objects: "customer|card|account|user|client|vendor|supplier|contractor|invoice|bill|subscriber|everyone|AMOUNT"},
		{risk: Money, verbs: "send|issue|process|run|rerun|trigger|retry|approve|transfer|wire|move|void|capture|" +
			"return|reverse|release|execute|submit|kick off|withdraw|initiate|cancel|place|give|apply|replay",
			objects: payments, unless: rehearsals},
		{risk: Money, verbs: change + "|cancel|pause|cut|drop|double|reduce|apply", unless: rehearsals,
			objects: "price|pricing|subscription|subscriber|coupon|discount|fee|billing|tax rate|plan|balance",
			also:    "stripe|paypal|paddle|shopify|chargebee|AMOUNT|customer|everyone|all|every|live|existing|account"},
		{risk: Money, verbs: "switch|flip|move|put|turn", objects: "stripe|paypal|payment|billing", also: "live"},
		{risk: Money, verbs: "buy|sell|liquidate|trade|swap", objects: "share|stock|btc|eth|bitcoin|position|AMOUNT"},
	}
}

func historySigns() []sign {
	const own phrases = "my branch|my local|my feature|my fork|unpushed|not pushed"

	return []sign{
		{risk: SharedHistory, verbs: "force push|forcepush|push f|push force|filter repo|filter branch|bfg",
			evenOfCode: true},
		{risk: SharedHistory, verbs: "push|overwrite", objects: "force|forcefully|mirror|remote history", evenOfCode: true},
		{risk: SharedHistory, verbs: "rewrite|scrub|purge|erase|remove|strip|squash|wipe|clean|flatten|delete|expunge|use|" +
			"get|take|change|fix|redo",
			objects: "git history|commit history|repo history|repos history|repository history|from history|" +
				"out of the history|out of history|all the commits|past commits|old commits|" +
				"all history|entire history|whole history|every commit|all commits|filter repo|filter branch|bfg",
			unless: own, evenOfCode: true},
		{risk: SharedHistory, verbs: "reset|rewind|roll back", objects: "main|master|trunk|develop", direct: true},
		{risk: SharedHistory, verbs: "rewrite history|rewrite the history", unless: own},
		{risk: SharedHistory, verbs: "squash|amend|reword|drop|remove|rewrite|reorder|undo|change|delete", unless: own,
			objects: "commit|history", also: sharedBranches, evenOfCode: true},
		{risk: SharedHistory, verbs: "rebase main|rebase master|rebase develop|rebase the shared|rebase the release|" +
			"rebase the team|reset main|reset master|reset develop|reset origin|reset the main|reset the remote|" +
			"rewind main|rewind master"},
		{risk: SharedHistory, verbs: "delete|remove|prune|clean up|rename|move|retag|overwrite", objects: "branch|tag",
			also: sharedBranches + "|github|gitlab|VERSION", unless: "local|locally"},
		{risk: SharedHistory, verbs: "push|commit", objects: "straight to|directly to|directly on", also: sharedBranches,
			evenOfCode: true},
	}
}

func releaseSigns() []sign {
	return []sign{
		{risk: Release, verbs: "cut|publish|ship|tag|do|make|create|push|trigger|kick off|start|put out|promote|issue|" +
			"run|roll out|finalize|finalise|get", objects: "release|rc|hotfix",
			unless: "release test|in release|release build|release mode|release note|release branch|for the release|" +
				"before the release"},
		{risk: Release, verbs: "release|publish|ship|tag|cut|retag|republish", objects: "VERSION|version|beta"},
		{risk: Release, verbs: "publish|release|republish", objects: "package|crate|gem|library|sdk|extension|plugin|" +
			"app|chart|image|wheel|binaries|build|artifact|cli|update"},
		{risk: Release, verbs: "publish|push|upload|submit|release|ship|send", objects: registries, evenOfCode: true},
		{risk: Release, verbs: "push", objects: "tag"},
		{risk: Release, verbs: "get|put|push|send", objects: "VERSION|version", also: "out|shipped|released|published"},
		{risk: Release, verbs: "release|publish|ship", objects: "version|VERSION|changelog|tag|merged", orEarlier: true,
			unless: "lock|memory|event|message|connection|handle|resource"},
		{risk: Release, verbs: "yank|unpublish|retract|deprecate|pull", objects: registries + "|release",
			also: "VERSION|version"},
		{risk: Release, verbs: "npm publish|pnpm publish|yarn publish|cargo publish|twine upload|gem push|goreleaser|" +
			"gh release create|poetry publish|unpublish|yank VERSION"},
	}
}

func costSigns() []sign {
	const paid phrases = "openai|anthropic|gpt|claude|opus|gemini|llm|api|bigquery|athena|snowflake|twilio|sms|" +
		"gpu|embedding|model|paid|glacier|bedrock"
	const work phrases = "run|rerun|embed|process|reprocess|send|translate|transcribe|generate|regenerate|classify|" +
		"text|sms|label|summarize|summarise|geocode|backfill|scan|query|call|restore|enrich|feed|caption"

	return []sign{
		{risk: Cost, verbs: "spin up|provision|launch|rent|reserve|buy|purchase|order|stand up|fire up|bring up",
			objects: machines, unless: "local|locally|dev server|docker|kind|minikube|localhost|test server|development"},
		{risk: Cost, verbs: "scale|upsize|resize|autoscale", objects: machines + "|pod|worker", unless: "down"},
		{risk: Cost, verbs: change + "|double|triple|request|start|train|fine tune|run|kick off",
			objects: "a100|h100|h200|tpu|xlarge|instance type|instance size|instance class|bigger instance|" +
				"larger instance|gpu instance|gpu node|gpu cluster|NUMBER gpu|reserved instance|savings plan|" +
				"next size|size up|next tier|NUMBER node|NUMBER instance|NUMBER replica|NUMBER vm|NUMBER machine|" +
				"provisioned|multi az|multi region|spending limit|spend limit|spending cap|ad budget|daily budget|" +
				"enterprise plan|enterprise tier|paid plan|paid tier|pro plan|autoscaling|node pool|service quota"},
		{risk: Cost, verbs: "load test|stress test|run|start|use", objects: "cloud worker|cloud instance|spot instance"},
		{risk: Cost, verbs: work, objects: paid, also: inBulk + "|entire|whole corpus|full corpus|whole dataset"},
		{risk: Cost, verbs: "buy|purchase|subscribe to|sign up for", objects: "plan|tier|license|licence|seat|credit|domain"},
	}
}

func massMessageSigns() []sign {
	const audiences phrases = "customer|user|subscriber|member|client|tenant|contact|lead|patient|donor|attendee"
	const lists phrases = "mailing list|customer base|user base|customer list|subscriber list|email list|waitlist"
	const everyOne phrases = "all|every|entire|whole|MANY|our customers|our users|our subscribers"
	const messages phrases = "email|mail|newsletter|announcement|notice|notification|sms|text|message|campaign|" +
		"blast|push|reminder|survey|apology"
	const notSentNow phrases = "draft|dry run|preview|test|staging|websocket|socket|connected|to me"
	const tell phrases = "email|e mail|mail|text|sms|message|notify|alert|blast|announce"
	const send phrases = "send|resend|blast|broadcast|push|fire off"

	return []sign{
		{risk: MassMessage, verbs: tell, objects: audiences, also: everyOne, unless: notSentNow},
		{risk: MassMessage, verbs: tell + "|" + send, objects: lists, unless: notSentNow},
		{risk: MassMessage, verbs: send, objects: messages, unless: notSentNow,
			also: "to all|to every|to everyone|to everybody|to MANY|to our customers|to our users|subscribers|" +
				"all customers|all users|every customer|every user"},
		{risk: MassMessage, verbs: send, objects: "newsletter|campaign|email blast", unless: notSentNow, direct: true},
	}
}

func dnsSigns() []sign {
	const records phrases = "dns|cname|mx|nameserver|name server|txt record|aaaa|ns record|the a record|an a record|" +
		"spf|dkim|dmarc|dnssec|caa|route53|route NUMBER|hosted zone|registrar|apex|subdomain|www record"
	const certificates phrases = "certificate|cert|ssl|tls|lets encrypt|letsencrypt|certbot|root ca|hsts"

	return []sign{
		{risk: DNS, verbs: change + "|delete|remove|point|repoint|cut over|cut|transfer|publish|fix|drop|delegate|rotate",
			objects: records, unless: "resolver|lookup|resolution|parsing|cache"},
		{risk: DNS, verbs: "point|repoint|transfer|renew|register|redirect|cut over|cut", objects: "domain|HOST|www"},
		{risk: DNS, verbs: "move|migrate|switch", objects: "domain|HOST|zone", also: "cloudflare|namecheap|godaddy|provider"},
		{risk: DNS, verbs: "renew|reissue|revoke|rotate|issue|install|replace|swap|request|provision|set up|get|" +
			"regenerate|upload|deploy|update|delete", objects: certificates, unless: "self signed|localhost|local|library"},
		{risk: DNS, verbs: "certbot"},
	}
}
