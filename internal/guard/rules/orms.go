package rules

var ormRules = []rule{
	{"orm.reset", Ask, "Drops or empties the application's database.",
		"Apply a new migration instead, as with `npx prisma migrate deploy` or `rails db:migrate`.", []string{
			// JavaScript
			"prisma migrate reset", "prisma db push +--force-reset|--accept-data-loss", "drizzle-kit drop",
			"drizzle-kit push* +--force",
			"sequelize|sequelize-cli db:drop|db:migrate:undo:all|db:seed:undo:all", "knex migrate:rollback +--all",
			"typeorm|typeorm-ts-node-commonjs|typeorm-ts-node-esm schema:drop",
			"mikro-orm schema:drop|schema:fresh|migration:fresh",
			"ace migration:fresh|migration:reset|migration:refresh|db:wipe|db:truncate", "db-migrate reset|db:drop",
			"supabase db reset", "supabase stop +--no-backup", "graphile-migrate reset",
			// Ruby
			"rails|rake ... db:drop*|db:reset*|db:purge*|db:migrate:reset|db:schema:load*|db:structure:load|" +
				"db:truncate_all|db:seed:replant",
			"rails|rake db:migrate* version=0", "hanami db drop",
			// Python
			"manage.py|django-admin|django flush|reset_db|reset_schema",
			"manage.py|django-admin|django migrate * zero !--plan|--fake",
			"alembic downgrade base !--sql", "flask db downgrade base", "flask db drop*|reset", "airflow db reset",
			// PHP
			"artisan|sail ... migrate:fresh|migrate:reset|migrate:refresh|db:wipe", "wp db reset|drop|clean",
			"wp site empty",
			"console|doctrine|symfony ... doctrine:database:drop|doctrine:schema:drop|orm:schema-tool:drop|d:d:d",
			"console|symfony ... doctrine:fixtures:load !--append",
			"drush sql-drop|sql:drop|site:install|site-install", "yii migrate/fresh",
			// Elixir, .NET, the JVM, Go and Rust
			"mix ... ecto.drop*|ecto.reset|ash.reset", "mix ecto.rollback +--all",
			"dotnet ef database drop", "dotnet ef database update 0", "dotnet-ef database drop",
			"flyway ... clean", "flyway clean", "liquibase dropall|drop-all",
			"mvn|mvnw|gradle|gradlew ... flyway:clean|flywayclean|liquibase:dropall|dropall",
			"migrate drop", "migrate down +-all|--all", "goose ... reset", "goose ... down-to 0", "dbmate drop",
			"atlas schema clean",
			"soda|buffalo ... drop|reset", "sqlx|diesel database|db drop|reset", "cargo sqlx database drop|reset",
			"diesel migration revert|redo +--all|-a", "sea-orm-cli migrate fresh|reset|refresh",
		}},
	{"orm.rollback", Warn, "Undoes a migration, which may drop what it added.",
		"Check what would be undone first, as with `rails db:migrate:status`.", []string{
			"rails|rake db:rollback|db:migrate:down|db:migrate:redo", "alembic downgrade !--sql", "flask db downgrade",
			"knex migrate:rollback|migrate:down", "sequelize|sequelize-cli db:migrate:undo", "typeorm migration:revert",
			"artisan migrate:rollback", "mix ecto.rollback", "migrate|dbmate down", "goose ... down",
			"diesel migration revert",
		}},
}
