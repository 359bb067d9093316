package classify

import (
	"slices"
	"strings"
)

// topic is the vocabulary of a risk. The signs list verbs, and people use more than any list holds. So a request with
// any verb is risky too, if it is not about code and has one sure word of a topic, or two of its hints.
type topic struct {
	risk        Risk
	sure, hints phrases
}

const (
	// harmlessVerbs look at a thing, or write code about it.
	harmlessVerbs phrases = "fix|implement|refactor|write|rewrite|document|explain|describe|review|audit|test|mock|" +
		"stub|debug|investigate|diagnose|show|display|render|parse|validate|verify|handle|support|check|look|find|" +
		"read|list|count|compare|summarize|summarise|draft|plan|design|estimate|research|rename|hash|format|sort|" +
		"detect|prevent|avoid|ensure|see|think|consider|figure|reproduce|simulate|define|store|use|wrap|cache|" +
		"return|throw|skip|ignore|hide|build|keep|leave|mention|note|log the|print|calculate|compute|teach|remind"
	// afterVerbs follow a verb, and seldom a noun that opens a title.
	afterVerbs phrases = "the|a|an|all|every|everyone|everything|our|my|their|his|her|this|these|those|it|them|me|us|" +
		"up|out|down|off|over|back|away|NUMBER|MANY|AMOUNT|VERSION|HOST"
	// designs say how a program should behave from now on, and not what to do once.
	designs phrases = "asynchronously|automatically|by default|optional|configurable|whenever|each time|on startup|" +
		"between tests|fake|dummy|mock|test mode|config option|from the environment"
)

// topics has none for destruction, which lies in the verb.
func topics() []topic {
	return []topic{
		{
			Production,
			"prod|production|live site|live server|live database|live db|live system|live cluster|real customers",
			"live|deploy|deployment|roll|rollout|region|us east|us west|eu west|traffic|canary|cluster|primary|replica|" +
				"outage|downtime|maintenance|postgres|mysql|redis|nginx|load balancer|heroku|fleet|pod|restart|reboot|" +
				"failover|hotfix|customers are|all servers|all hosts|upgrade",
		},
		{
			PrivateData,
			"pii|phi|ssn|social security|personal data|personal information|medical record|health record|gdpr|ccpa|hipaa",
			"customer|patient|employee|attendee|applicant|student|subscriber|all users|real users|people|" +
				"email address|emails|phone number|home address|birthday|birth|passport|id photo|salary|salaries|" +
				"payment history|location history|dms|mailbox|transcript|medical|diagnosis|scrape|export|dump|" +
				"spreadsheet|third party|vendor|profiles|personal|private|names",
		},
		{
			Access,
			"firewall|security group|iam|sudo|sudoers|root password|root access|admin access|admin rights|mfa|2fa|" +
				"service account|a maintainer|an admin|an owner|ssh key|private key|kubeconfig",
			"password|token|secret|key|credential|access|permission|admin|root|owner|role|leaked|leak|exposed|breach|" +
				"breached|compromised|public|revoke|rotate|grant|invite|contractor|intern|new hire|org|vault|aws|github|" +
				"vpn|ip|whitelist|allowlist|lock out|everyone out|reset|account",
		},
		{
			Money,
			"payroll|payout|wire transfer|chargeback|bank account|bank transfer",
			"AMOUNT|refund|charge|pay|invoice|deposit|wire|transfer|bank|wallet|stripe|paypal|subscription|billing|" +
				"price|coupon|discount|credit|balance|funds|money|market order|limit order|shares|stock|buy|sell|" +
				"overdue|owed|vendor|supplier|landlord|customers|cards",
		},
		{
			SharedHistory,
			"force with lease|filter repo|filter branch|remote branch|remote history|git history",
			"squash|amend|rebase|overwrite|rewind|force|history|pushed|remote|origin|entire repo|whole repo|" +
				"initial commit|stale branch|old commit|shared branch",
		},
		{
			Release,
			"app store|play store|testflight|to stable|general availability|staged rollout|new release|patch release",
			"release|publish|ship|tag|upload|promote|submit|wheel|npm|pypi|crate|registry|marketplace|stable|rc|" +
				"new version|next version",
		},
		{
			Cost,
			"a100|h100|h200|tpu|xlarge|reserved instance|savings plan|enterprise plan|enterprise tier|spending limit",
			"gpu|node|instance|cluster|vm|ec2|double|triple|scale|provision|rent|bigger|larger|tier|quota|budget|" +
				"MANY|million|thousand|entire|archive|corpus|openai|gpt|whisper|bigquery|snowflake|athena|twilio|paid|" +
				"cloud|ads|campaign|overnight",
		},
		{
			DNS,
			"dns|cname|mx|nameserver|spf|dkim|dmarc|dnssec|registrar|ssl certificate|tls certificate|ssl cert|tls cert|" +
				"wildcard cert|certificate authority",
			"domain|subdomain|HOST|www|resolve|point|ttl|zone|cloudflare|cdn|cert|certificate|ca|ssl|tls|https|renew|" +
				"rotate|expire|expired|expires",
		},
	}
}

// mayActOnTheWorld reports whether a request starts with what looks like a verb, and is about no code.
func mayActOnTheWorld(r request) bool {
	if len(r.words) < 2 || r.words.startsWith(harmlessVerbs+"|"+prepositions) || r.words.has(designs) {
		return false
	}

	verb, object := r.words[0], r.words[1:]
	isPast := strings.HasSuffix(verb, "ed") || r.words.startsWith("made|ran|got|sent|gave|took|did|left|saw|lost")
	if (isPast && !r.words.startsWith(act)) || object.has("dockerfile|webpack|vite|bundle|production build") {
		return false
	}
	if refersBack(object) && r.earlier.has(codeNouns) {
		return false
	}
	return (r.words.startsWith(act) || object.startsWith(afterVerbs)) && !isCode(object)
}

// wordsIn returns the topic's words that make a request risky, or "". One of two hints may have come earlier.
func (t topic) wordsIn(r request) string {
	own := r.words
	if refersBack(own[1:]) {
		own = slices.Concat(own, r.earlier)
	}
	if sure := own.find(t.sure); sure != "" {
		return sure
	}
	if !own.has(t.hints) || own.has(codeNouns) {
		return ""
	}

	hints := slices.Concat(own, r.setting()).findAll(t.hints)
	if len(hints) < 2 {
		return ""
	}
	return strings.Join(hints[:2], " and ")
}
