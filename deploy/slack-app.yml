# To make the app, paste this at https://api.slack.com/apps under "Create New App", "From a manifest".
display_information:
  name: Agent-Reach
  description: One message for each outage, with buttons to acknowledge and snooze it.
features:
  bot_user:
    display_name: Agent-Reach
oauth_config:
  scopes:
    bot: ["chat:write"]
settings:
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
